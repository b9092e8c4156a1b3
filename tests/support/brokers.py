"""Debian's NATS and Mosquitto on loopback, and just enough of a client to publish to each."""

import json
import os
import socket
import ssl
import struct
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from ports import free_ports, listens
from waiting import eventually

USER, PASSWORD = "davit", "only {{for}} tests"
NATS_SERVER = os.environ.get("DAVIT_TEST_NATS_SERVER", "/usr/sbin/nats-server")


class Broker:
    """After `stop()`, `start()` brings it back on the same port with the same data.

    A `secure` one wants TLS and a password. `flags` tell Davit how to reach it.
    """

    def __init__(self, folder, name, schemes, secure):
        self.folder = Path(tempfile.mkdtemp(prefix=name, dir=folder))
        self.secure = secure
        [self.port] = free_ports(1)
        self.certificate, self.key = self.folder / "certificate.pem", self.folder / "key.pem"
        self.flags = [f"--{name}-url", f"{schemes[secure]}://localhost:{self.port}"]
        if secure:
            subprocess.run(
                [
                    *["openssl", "req", "-x509", "-newkey", "rsa:2048", "-noenc"],
                    *["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"],
                    *["-keyout", self.key, "-out", self.certificate],
                ],
                check=True,
                capture_output=True,
            )
            self.password_file = self.folder / "password"
            self.password_file.write_text(PASSWORD + "\n")
            self.flags += [f"--{name}-user", USER, f"--{name}-ca", self.certificate]
            self.flags += [f"--{name}-password-file", self.password_file]

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)
        eventually(lambda: self.process.poll() is not None or listens(self.port))
        assert self.process.returncode is None, (self.folder / "log").read_text()
        return self

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def secured(self, connection):
        if not self.secure:
            return connection
        context = ssl.create_default_context(cafile=self.certificate)
        return context.wrap_socket(connection, server_hostname="localhost")


class Nats(Broker):
    def __init__(self, folder, secure=False, settings="", limits=""):
        super().__init__(folder, "nats", ["nats", "tls"], secure)
        settings += f'\nlisten: "127.0.0.1:{self.port}"\n'
        settings += f'jetstream {{ store_dir: "{self.folder}"\n{limits} }}\n'
        if secure:
            settings += f'authorization {{ user: {USER}, password: "{PASSWORD}" }}\n'
            settings += f'tls {{ cert_file: "{self.certificate}", key_file: "{self.key}" }}\n'
        (self.folder / "settings").write_text(settings)
        self.command = [NATS_SERVER, "-c", self.folder / "settings"]

    @contextmanager
    def _connection(self):
        with socket.create_connection(("127.0.0.1", self.port), 10) as plain:
            with plain.makefile("rb") as greeting:
                greeting.readline()
            with self.secured(plain) as connection, connection.makefile("rwb", 1 << 16) as stream:
                login = json.dumps({"verbose": False, "user": USER, "pass": PASSWORD})
                stream.write(f"CONNECT {login}\r\nSUB reply 1\r\n".encode())
                yield stream

    def request(self, subject, *bodies):
        """Sends each body, and gives the last of JetStream's replies."""
        with self._connection() as stream:
            for body in bodies:
                stream.write(f"PUB {subject} reply {len(body)}\r\n{body}\r\n".encode())
                stream.flush()
                while not stream.readline().startswith(b"MSG"):
                    pass
                reply = json.loads(stream.readline())
                assert "error" not in reply, reply
        return reply

    def publish(self, subject, body):
        """For a subject that no stream holds."""
        with self._connection() as stream:
            stream.write(f"PUB {subject} {len(body)}\r\n{body}\r\nPING\r\n".encode())
            stream.flush()
            while not stream.readline().startswith(b"PONG"):
                pass

    def create_stream(self, name, subject, **settings):
        self.request(
            f"$JS.API.STREAM.CREATE.{name}",
            json.dumps({"name": name, "subjects": [subject]} | settings),
        )


def _text(text):
    return struct.pack(">H", len(text)) + text.encode()


def _packet(kind, payload):
    length, left = b"", len(payload)
    while left > 127:
        length += bytes([left & 127 | 128])
        left >>= 7
    return bytes([kind, *length, left]) + payload


class Mosquitto(Broker):
    def __init__(self, folder, secure=False):
        super().__init__(folder, "mqtt", ["mqtt", "mqtts"], secure)
        settings = ["user root", "persistence true", f"persistence_location {self.folder}/"]
        settings += [f"listener {self.port} 127.0.0.1", f"allow_anonymous {not secure}".lower()]
        if secure:
            users = self.folder / "users"
            subprocess.run(["mosquitto_passwd", "-c", "-b", users, USER, PASSWORD], check=True)
            settings += [f"password_file {users}", f"certfile {self.certificate}"]
            settings += [f"keyfile {self.key}"]
        (self.folder / "settings").write_text("\n".join(settings) + "\n")
        self.command = ["/usr/sbin/mosquitto", "-c", self.folder / "settings"]

    def publish(self, topic, *bodies):
        """At QoS 1."""
        plain = socket.create_connection(("127.0.0.1", self.port), 10)
        with self.secured(plain) as connection, connection.makefile("rb") as replies:
            login = _text("publisher") + _text(USER) + _text(PASSWORD)
            connection.sendall(_packet(0x10, _text("MQTT") + b"\x04\xc2\x00\x3c" + login))
            assert replies.read(4) == b"\x20\x02\x00\x00"
            for body in bodies:
                connection.sendall(_packet(0x32, _text(topic) + b"\x00\x01" + body.encode()))
                assert replies.read(4) == b"\x40\x02\x00\x01"
