from typing import Any

from crowd.desk.catalogues import catalogue_paths, extract_messages, update_catalogue
from crowd.management.base import Command as BaseCommand
from crowd.management.base import Result


class Command(BaseCommand):
    help = "Bring the translations of the workers' pages up to date with the source, and compile them."

    def needs_database(self, options: dict[str, Any]) -> bool:
        return False

    def run(self, **options: Any) -> Result:
        messages = extract_messages()
        missing = {str(path): update_catalogue(path, messages) for path in catalogue_paths()}
        lines = [f"{path} lacks: {text}" for path, texts in missing.items() for text in texts]
        return Result(missing, "\n".join(lines) or "Every text is translated.")
