"""The baseline of `benchmarks.export`: all pairs and paths by a plain networkx script, with the product's bytes.

It gets every advantage that such a script could have: one query, one graph for both files, orjson, and no Django.

python -m benchmarks.networkx_export DSN SLUG FOLDER
"""

import sys
from pathlib import Path

import networkx
import orjson
import psycopg2

QUERY = """
    SELECT u.id, u.parent_id, u.key, u.text, t.name, u.split, u.can_end
    FROM crowd_utterance u LEFT JOIN crowd_topic t ON t.id = u.topic_id
    WHERE u.project_id = (SELECT id FROM crowd_project WHERE slug = %s) AND NOT u.hidden
    ORDER BY u.id
"""


def read_graph(dsn: str, slug: str) -> tuple[networkx.DiGraph, list[int]]:
    graph, roots = networkx.DiGraph(), []
    with psycopg2.connect(dsn) as connection, connection.cursor() as cursor:
        cursor.execute(QUERY, [slug])
        for node, parent, key, text, topic, split, can_end in cursor:
            graph.add_node(node, key=key, text=text, topic=topic, split=split, can_end=can_end, act=None)
            if parent is None:
                roots.append(node)
            else:
                graph.add_edge(parent, node)
    return graph, roots


def write_pairs(graph: networkx.DiGraph, roots: list[int], path: Path) -> None:
    nodes = graph.nodes
    with path.open("wb") as out:
        for root in roots:
            for parent, child in networkx.bfs_edges(graph, root):
                context, response = nodes[parent], nodes[child]
                row = {
                    "topic": response["topic"],
                    "context_id": context["key"],
                    "response_id": response["key"],
                    "context": context["text"],
                    "response": response["text"],
                    "split": response["split"],
                }
                out.write(orjson.dumps(row) + b"\n")


def write_paths(graph: networkx.DiGraph, roots: list[int], path: Path) -> None:
    nodes = graph.nodes
    with path.open("wb") as out:
        for root in roots:
            turns = []
            for _, node, direction in networkx.dfs_labeled_edges(graph, root):
                if direction == "reverse":
                    turns.pop()
                    continue
                turns.append(nodes[node])
                if not graph.succ[node] and turns[-1]["can_end"]:
                    row = {
                        "topic": turns[-1]["topic"],
                        "ids": [turn["key"] for turn in turns],
                        "utterances": [turn["text"] for turn in turns],
                        "acts": [turn["act"] for turn in turns],
                        "split": turns[-1]["split"],
                    }
                    out.write(orjson.dumps(row) + b"\n")


if __name__ == "__main__":
    dsn, slug, folder = sys.argv[1:]
    graph, roots = read_graph(dsn, slug)
    write_pairs(graph, roots, Path(folder, "pairs.jsonl"))
    write_paths(graph, roots, Path(folder, "paths.jsonl"))
