from crowd.demo.seed import seed_demo
from crowd.hosting.serving import Links
from crowd.management.commands import serve


class Command(serve.Command):
    help = "Serve a sample project, and print sign-in links for an admin, writers and annotators."
    advice = "For a first chat with a model trained on this project, open Playground as the admin.\n"

    def make_links(self) -> Links:
        return seed_demo()
