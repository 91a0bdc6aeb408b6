"""The pages that workers see: their link, their desk and their earnings."""
