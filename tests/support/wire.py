"""A model server of bare sockets on the test's own loop, for faults in HTTP and TLS."""

import asyncio
import json
import re
import socket
import ssl
import struct
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def record(text):
    body = json.dumps({"choices": [{"delta": {"content": text}}]})
    return f"data: {body}\n\n".encode()


def token(text):
    return chunk(record(text))


END = chunk(b"data: [DONE]\n\n") + chunk(b"")


class Peer:
    """The server's end of one connection. Over TLS, each piece sent is a record."""

    def __init__(self, connection):
        self.socket = connection
        connection.settimeout(10)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read_request(self, tls):
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        with self.socket.makefile("rb") as lines:
            self.head = b"".join(iter(lines.readline, b"\r\n"))
            lines.read(int(re.search(rb"Content-Length: (\d+)", self.head)[1]))

    def send(self, *pieces):
        """The loop does not turn meanwhile, so they arrive as one read."""
        for piece in pieces:
            self.socket.sendall(piece)

    def reset(self):
        no_linger = struct.pack("ii", 1, 0)
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
        self.socket.close()


class Wire:
    def __init__(self, certificate=None):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        self._peers, self._tls = [], None
        if certificate:
            self._tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._tls.load_cert_chain(certificate)

    async def accept(self):
        connection, _ = await asyncio.get_running_loop().sock_accept(self._listener)
        self._peers.append(Peer(connection))
        return self._peers[-1]

    async def next_request(self):
        peer = await self.accept()
        with suppress(ssl.SSLError, ConnectionError):  # our certificate was refused
            await asyncio.to_thread(peer.read_request, self._tls)
        return peer

    def close(self):
        self._listener.close()
        for peer in self._peers:
            peer.socket.close()


def write_certificate(path):
    """A self-signed certificate for 127.0.0.1, in one file with its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Model")
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + timedelta(days=1))
        .add_extension(hosts, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    private = key.private_bytes(pem, form, serialization.NoEncryption())
    path.write_bytes(private + certificate.public_bytes(pem))
    return path
