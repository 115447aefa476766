"""One-hop requests to `reasoner serve` at a fixed rate, sent by Vegeta, which must be on the PATH.

    python benchmarks/serving.py WORKSPACE [REQUESTS] [RATE]

The queries are those of the workspace's test split and then its other facts, in both directions and in a
seeded order. None is asked twice, so no request finds its row in a cache.
"""

import base64
import json
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from reasoner import Reasoner
from reasoner.grammar import quote


def queries(workspace, count):
    with Reasoner.open(workspace) as kg:
        graph = kg.graph
    facts, found = graph.facts, {}
    order = np.random.default_rng(0).permutation(len(facts))
    for at in order[np.argsort(-facts.split[order].astype(int), kind="stable")]:
        head, tail = (quote(graph.entities.ids[each[at]]) for each in (facts.head, facts.tail))
        relation = quote(graph.relations.ids[facts.relation[at]])
        found |= dict.fromkeys([f"?x : {relation}({head}, ?x)", f"?x : {relation}(?x, {tail})"])
    return list(islice(found, count))


def target(url, query):
    body = base64.b64encode(json.dumps({"query": query}).encode()).decode()
    header = {"Content-Type": ["application/json"]}
    return json.dumps({"method": "POST", "url": f"{url}/api/ask", "body": body, "header": header}) + "\n"


def processor_seconds(processes):
    return sum(sum(each.cpu_times()[:2]) for each in processes)


def main(workspace, count=50_000, rate=100):
    asked, started = queries(workspace, int(count)), time.monotonic()
    command = [sys.executable, "-m", "reasoner", "serve", "--port", "0", "-w", workspace]
    with TemporaryDirectory() as folder, psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        url, targets, results = server.stdout.readline().strip(), Path(folder, "in"), Path(folder, "out")
        print(f"Ready after {time.monotonic() - started:.1f} s")
        targets.write_text("".join(target(url, each) for each in asked))
        processes = [server, *server.children()]
        seconds, used = len(asked) / int(rate), processor_seconds(processes)
        options = [f"-targets={targets}", f"-output={results}", f"-rate={rate}", f"-duration={seconds}s"]
        with subprocess.Popen(["vegeta", "attack", "-format=json", "-max-body=0", *options]):
            memory = [sum(each.memory_info().rss for each in processes)]
            for _ in range(10):
                time.sleep(seconds / 10)
                memory.append(sum(each.memory_info().rss for each in processes))
        print("Resident MB at each tenth:", *(each >> 20 for each in memory))
        print(f"Core time a request: {1000 * (processor_seconds(processes) - used) / len(asked):.1f} ms")
        server.terminate()
        subprocess.run(["vegeta", "report", results], check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
