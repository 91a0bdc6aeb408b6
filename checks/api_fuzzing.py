"""Schemathesis against the OpenAPI schema, with a worker's token and an admin's: python -m checks.api_fuzzing

No call may fail with a 500, hang, leave a traceback or answer in another shape than the schema gives.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from benchmarks.installation import MANAGE, Installation
from checks.fuzzing.server import served_scene
from checks.verdicts import confirm

HANG_SECONDS = 60
# Each of these calls starts a process.
CONFIG = """
[[operations]]
include-path-regex = "/imports$"
generation.max-examples = 3
"""


def run_schemathesis(installation: Installation, url: str, token: str, options: list[str]) -> bool:
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{url}/api/v1/schema", f"--url={url}"),
        *(f"--header=Authorization: Bearer {token}", f"--request-timeout={HANG_SECONDS}", "--max-redirects=0"),
        "--checks=not_a_server_error,response_schema_conformance",
        *("--phases=coverage,fuzzing", "--no-shrink", "--continue-on-failure", "--generation-database=none"),
        *("--generation-with-security-parameters=false", "--suppress-health-check=all", "--warnings=off", *options),
    ]
    environment = {
        **installation.environment,
        "PYTHONPATH": str(MANAGE.parent),
        "SCHEMATHESIS_HOOKS": "checks.fuzzing.hooks",
        "FUZZING_FOLDER": str(installation.folder),
        "no_proxy": "127.0.0.1",
    }
    return subprocess.run(command, env=environment, cwd=installation.folder).returncode == 0


def describe_replies(path: Path) -> str:
    replies = [json.loads(line) for line in path.read_text().splitlines()]
    calls, accepted = {call for call, _ in replies}, [call for call, status in replies if status < 300]
    lines = [f"{len(replies):,} requests to {len(calls)} calls, of which {len(accepted):,} were accepted."]
    return "\n".join([*lines, *(f"  Never accepted: {call}" for call in sorted(calls - set(accepted)))])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", type=int, default=10, help="random ones for each call, beside the boundaries")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with served_scene() as (installation, scene):
        folder, passed = installation.folder, {}
        (folder / "scene.json").write_text(json.dumps({**scene, "seed": arguments.seed}))
        (folder / "schemathesis.toml").write_text(CONFIG)
        # The worker goes first, before the admin's calls pause the project. It has few calls, so more examples.
        for who, choice, share in [("worker", "--include-tag=worker", 4), ("admin", "--exclude-tag=worker", 1)]:
            options = [choice, f"--max-examples={arguments.examples * share}", f"--seed={arguments.seed}"]
            passed[who] = run_schemathesis(installation, scene["url"], scene["tokens"][who], options)
        print(describe_replies(folder / "replies.jsonl"))
        for who, holds in passed.items():
            confirm(f"With the {who}'s token, no call failed, hung or broke the schema", holds)


if __name__ == "__main__":
    main()
