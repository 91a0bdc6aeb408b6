"""The model process. It answers for saved models over a socket, and imports torch only when first asked."""
