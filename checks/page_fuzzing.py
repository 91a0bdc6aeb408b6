"""Odd values in every field of the admin's forms and links: python -m checks.page_fuzzing"""

import argparse
from collections import Counter
from random import Random
from urllib.parse import urlsplit

from checks.fuzzing.forms import send_odd_values
from checks.fuzzing.server import served_scene
from checks.verdicts import confirm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--values", type=int, default=4, help="for each field, up to 15")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with served_scene() as (_installation, scene):
        sign_in = urlsplit(scene["sign_in"]).path
        replies = list(send_odd_values(scene["url"], sign_in, arguments.values, Random(arguments.seed)))
        print(f"{len(replies):,} requests, by status: {dict(Counter(status for _, status in replies))}")
        confirm("It was signed in, and reached the settings", any("/settings " in request for request, _ in replies))
        failed = [request for request, status in replies if status >= 500]
        confirm("No page failed", not failed, "\n".join(failed))


if __name__ == "__main__":
    main()
