"""A stdio MCP server whose tools misbehave on request. Run it as a script."""

import json
import os
import signal
import subprocess
import sys
import threading
import time

_writing = threading.Lock()


def send(request, text):
    result = {"content": [{"type": "text", "text": text}]}
    line = json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}).encode() + b"\n"
    with _writing:
        sys.stdout.buffer.write(line.replace(b"INVALID", b"\xff\xfe"))
        sys.stdout.buffer.flush()


def serve(held):
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request.get("method") != "tools/call":
            continue
        match request["params"]["name"]:
            case "hold":
                held.append(request)
                continue
            case "release":
                while held:
                    send(held.pop(), '{"success": false}')
            case "large":
                sys.stderr.write("noise\n" * 200_000)
                send(request, json.dumps({"pad": "INVALID" + "x" * 20_000_000, "success": False}))
                continue
            case "spawn":
                child = subprocess.Popen(["sh", "-c", "trap '' INT HUP; exec sleep 600"])
                send(request, json.dumps([os.getpid(), child.pid]))
                continue
            case "dig-in":
                signal.signal(signal.SIGTERM, signal.SIG_IGN)
                send(request, json.dumps([os.getpid()]))
                time.sleep(600)
            case "exit":
                os._exit(7)
        send(request, '{"success": true}')


if __name__ == "__main__":
    serve([])
