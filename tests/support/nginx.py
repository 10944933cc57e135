"""A real nginx on loopback: with the file that we ship, or with its own defaults."""

import ssl
import subprocess

from tests.support.holdfast import ROOT
from tests.support.services import free_port, is_listening, program
from tests.support.waiting import until

# What a distribution's own nginx.conf provides, kept inside one folder and process.
_MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    scgi_temp_path scgi;
    uwsgi_temp_path uwsgi;
    include site.conf;
}
"""


class Nginx:
    """Its address is known before it starts, since servers need it as a setting."""

    def __init__(self, folder):
        folder.mkdir()
        self._program = program("nginx", "nginx")
        self._folder = folder
        self._process = None
        self.port = free_port()
        self.plain_port = free_port()
        self.url = f"https://127.0.0.1:{self.port}"
        self.plain_url = f"http://127.0.0.1:{self.plain_port}"

    def start_as_shipped(self, first_port, second_port=None):
        """deploy/nginx.conf, with only its addresses and certificate changed."""
        self._make_certificate()
        second = "server 127.0.0.1:8002 max_fails=0;"
        changes = {
            second: second.replace("8002", str(second_port)) if second_port else "",
            "127.0.0.1:8001 ": f"127.0.0.1:{first_port} ",
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            # Not every machine has IPv6.
            "listen [::]:80;": "",
            "listen [::]:443 ssl http2;": "",
            "/etc/letsencrypt/live/chat.example.com/": "",
        }
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        for shipped, ours in changes.items():
            assert shipped in site, f"deploy/nginx.conf no longer has {shipped!r}"
            site = site.replace(shipped, ours)
        return self._start(site)

    def start_with_defaults(self, port, directives):
        """What somebody writes who has not read our guide."""
        return self._start(
            f"server {{ listen 127.0.0.1:{self.plain_port}; {directives} "
            f"location / {{ proxy_pass http://127.0.0.1:{port}; }} }}"
        )

    def trust(self):
        return ssl.create_default_context(cafile=self._folder / "fullchain.pem")

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    @property
    def output(self):
        return (self._folder / "output.log").read_text()

    def _make_certificate(self):
        options = (
            "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 "
            "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
        )
        subprocess.run(
            [program("openssl", "openssl"), *options.split()],
            cwd=self._folder,
            check=True,
            capture_output=True,
        )

    def _start(self, site):
        (self._folder / "site.conf").write_text(site)
        (self._folder / "nginx.conf").write_text(_MAIN)
        with (self._folder / "output.log").open("w") as log:
            self._process = subprocess.Popen(
                [self._program, "-p", self._folder, "-c", "nginx.conf", "-e", "stderr"],
                stderr=log,
            )
        until(self._listens)
        return self

    def _listens(self):
        assert self._process.poll() is None, self.output
        return is_listening(self.plain_port)
