from crowd.imports.commands import ImportCommand


class Command(ImportCommand):
    help = "Start a tree for each row of a table with the columns topic and opener."
    kind = "topics"
