from threading import Event

from crowd.graph.spool import read_while_filled


def test_the_start_can_be_read_before_the_end_is_written():
    started = Event()

    def fill(file):
        file.write(b"first\n")
        file.flush()
        assert started.wait(30)
        file.write(b"last\n")

    with read_while_filled(fill) as spool:
        assert spool.readline() == b"first\n"
        started.set()
        assert spool.read() == b"last\n"
