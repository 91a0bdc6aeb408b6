from crowd.imports.commands import ImportCommand


class Command(ImportCommand):
    help = "Add act labels from a table with the columns task (an utterance's id), worker and label."
    kind = "labels"
