from http.client import HTTPConnection
from urllib.parse import urlsplit

from benchmarks.usage import web_processes


def test_a_crowd_that_arrives_together_is_spread_over_the_web_processes(installation):
    crowd = [HTTPConnection(urlsplit(installation.url).netloc) for _ in range(60)]
    for connection in crowd:
        connection.request("GET", "/static/favicon.svg")
    assert all(connection.getresponse().read() for connection in crowd)
    ports = {connection.sock.getsockname()[1] for connection in crowd}
    master, *family = web_processes(installation)
    processes = [process for process in family if process.ppid() == master.pid]
    held = [sum(c.raddr.port in ports for c in process.net_connections() if c.raddr) for process in processes]
    for connection in crowd:
        connection.close()
    assert sum(held) == 60
    assert min(held) >= 60 / len(held) / 2
