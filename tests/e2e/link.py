"""A network link on loopback that can be slow, dead or led elsewhere."""

import contextlib
import queue
import socket
import threading
import time

from lab import free_port


class Link:
    """Carries connections from its own port to a cluster, inside a `with` block.

    Set `dead` and it swallows every byte, and never tells either end of the other's leaving.
    """

    def __init__(self, cluster, round_trip_s=0.0):
        self.cluster = cluster
        self.host = cluster.host
        self.port = free_port()
        self.dead = False
        self.attempts = []  # when each connection was made
        self._delay_s = round_trip_s / 2
        self._sockets = []

    def __enter__(self):
        listener = socket.create_server((self.host, self.port))
        self._sockets.append(listener)
        self._start(self._accept, listener)
        return self

    def __exit__(self, *_):
        for end in self._sockets:
            self._shut(end)
            end.close()

    def flags(self, user="watcher"):
        return ["-h", self.host, "-p", str(self.port), "-U", user]

    @staticmethod
    def _start(work, *args):
        def run():
            with contextlib.suppress(OSError):
                work(*args)

        threading.Thread(target=run, daemon=True).start()

    @staticmethod
    def _shut(end):
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        while True:
            near, _ = listener.accept()
            self.attempts.append(time.monotonic())
            self._sockets.append(near)
            try:
                far = socket.create_connection((self.cluster.host, self.cluster.port))
            except OSError:
                self._shut(near)
                continue
            self._sockets.append(far)
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                in_flight = queue.SimpleQueue()
                self._start(self._receive, source, in_flight)
                self._start(self._deliver, in_flight, sink)

    def _receive(self, source, in_flight):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                in_flight.put((time.monotonic() + self._delay_s, data))
        in_flight.put((time.monotonic() + self._delay_s, None))

    def _deliver(self, in_flight, sink):
        data = b""
        while data is not None:
            due, data = in_flight.get()
            time.sleep(max(0, due - time.monotonic()))
            if self.dead:
                continue
            if data is None:
                self._shut(sink)
            else:
                sink.sendall(data)
