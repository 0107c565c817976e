"""Runs a command in a network namespace of its own, in which "another host" answers on port 80.

The whole range is on that namespace's loopback device, so no packet can leave it.
"""

import os
import socket
import subprocess
import sys

OWN_ADDRESS = "192.0.2.1"
OTHER_HOST = "192.0.2.7"
PREFIX = ["unshare", "--map-root-user", "--net", sys.executable, __file__]

if __name__ == "__main__":
    if subprocess.check_output(["ip", "-oneline", "address"]):
        sys.exit("start this through PREFIX, in a new namespace")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", f"{OWN_ADDRESS}/24", "dev", "lo"], check=True)
    env = {**os.environ, "OWN_ADDRESS": OWN_ADDRESS, "OTHER_HOST": OTHER_HOST}
    with socket.create_server((OTHER_HOST, 80), backlog=4096):
        sys.exit(subprocess.call(sys.argv[1:], env=env))
