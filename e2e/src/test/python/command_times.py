"""For CommandBench. Prints a line a round: the nanoseconds of the client's `true`, and those of a plain exec."""

import sys
import time

from sandglass import Client, Sandbox
from sandglass._exec_socket import PROTOCOL, STATUS


def plain_exec(client: Client, pod: str) -> int:
    start = time.perf_counter_ns()
    opened = client._cluster.connection.websocket(
        f"/api/v1/namespaces/{client.namespace}/pods/{pod}/exec",
        [("command", "true"), ("stdout", "true"), ("stderr", "true")],
        PROTOCOL,
    )
    while len(message := opened.recv_data()[1]) < 2 or message[0] != STATUS:
        pass
    took = time.perf_counter_ns() - start
    opened.close(timeout=0)
    assert b"Success" in message, message
    return took


def main(name: str, rounds: int, settle_seconds: float) -> None:
    with Client() as client:
        box = Sandbox.attach(name, client=client)
        for _ in range(rounds):
            start = time.perf_counter_ns()
            box.run(["true"], check=True)
            took = time.perf_counter_ns() - start
            time.sleep(settle_seconds)
            print(took, plain_exec(client, name))
            time.sleep(settle_seconds)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]) / 1000)
