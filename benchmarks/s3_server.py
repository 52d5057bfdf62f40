"""moto's S3 on a free port of loopback, which is printed. Usage: s3_server.py

Requests for a bucket whose name starts with `slow` wait 20 ms, as a distant store would.
"""

import logging
import time
from typing import Any

from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

DELAY = 0.02
application = DomainDispatcherApplication(create_backend_app)


def delayed(request: dict[str, Any], start_response: Any) -> Any:
    if request["PATH_INFO"].startswith("/slow"):
        time.sleep(DELAY)
    return application(request, start_response)


logging.getLogger("werkzeug").setLevel(logging.ERROR)
server = make_server("127.0.0.1", 0, delayed, threaded=True)
print(server.server_port, flush=True)
server.serve_forever()
