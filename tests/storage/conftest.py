"""An S3 server on loopback. Its clients get dummy keys and this one address."""

import logging
import os
import threading
import uuid

import boto3
import fsspec
import pytest
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

DENIED = b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>"


class Server:
    """moto, with a `watch` that sees each request first, and a count of the bytes that it sends."""

    def __init__(self):
        self._application = DomainDispatcherApplication(create_backend_app)
        self.watch = lambda request: None
        self.denies = lambda request: False
        self.bytes_sent = 0
        self.port = 0
        self._server = None

    def __call__(self, request, start_response):
        self.watch(request)
        if self.denies(request):
            start_response("403 Forbidden", [("Content-Length", str(len(DENIED)))])
            return [] if request["REQUEST_METHOD"] == "HEAD" else [DENIED]
        body = b"".join(self._application(request, start_response))
        self.bytes_sent += len(body)
        return [body]

    def start(self):
        if not self._server:
            self._server = make_server("127.0.0.1", self.port, self, threaded=True)
            self.port = self._server.server_port
            threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        server, self._server = self._server, None
        if server:
            server.shutdown()
            server.server_close()


@pytest.fixture(scope="module")
def running_server():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = Server()
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        settings = {
            "ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
            "ACCESS_KEY_ID": "dummy",
            "SECRET_ACCESS_KEY": "dummy",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "CONFIG_FILE": os.devnull,
            "SHARED_CREDENTIALS_FILE": os.devnull,
            "MAX_ATTEMPTS": "1",
        }
        for name, value in settings.items():
            patch.setenv(f"AWS_{name}", value)
        patch.setenv("NO_PROXY", "127.0.0.1")
        yield server
    server.stop()


@pytest.fixture
def server(running_server):
    yield running_server
    running_server.watch = running_server.denies = lambda request: False
    running_server.start()


class Bucket:
    """A new bucket, which the tests reach without cardrank's own code."""

    def __init__(self, protocol):
        self.name = f"hands-{uuid.uuid4().hex[:8]}"
        self.url = f"{protocol}://{self.name}"
        self._memory = fsspec.filesystem("memory") if protocol == "memory" else None
        if not self._memory:
            self.s3 = boto3.Session().client("s3")
            self.s3.create_bucket(Bucket=self.name)

    def put(self, key, content):
        content = content.encode() if isinstance(content, str) else content
        if self._memory:
            self._memory.pipe_file(f"{self.name}/{key}", content)
        else:
            self.s3.put_object(Bucket=self.name, Key=key, Body=content)
        return f"{self.url}/{key}"

    def get(self, key):
        if self._memory:
            return self._memory.cat_file(f"{self.name}/{key}")
        return self.s3.get_object(Bucket=self.name, Key=key)["Body"].read()

    def listing(self):
        """Every object, and every upload that is unfinished."""
        if self._memory:
            return sorted(key.split("/", 2)[2] for key in self._memory.find(self.name))
        pages = self.s3.get_paginator("list_objects_v2").paginate(Bucket=self.name)
        uploads = self.s3.list_multipart_uploads(Bucket=self.name).get("Uploads", [])
        keys = [each["Key"] for page in pages for each in page.get("Contents", [])]
        return sorted(keys + [f"upload of {each['Key']}" for each in uploads])


@pytest.fixture
def s3(server):
    return Bucket("s3")


@pytest.fixture(params=["s3", "memory"])
def bucket(request, server):
    return Bucket(request.param)
