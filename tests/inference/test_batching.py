import threading

import pytest

from eroute.cpus import usable_cpus
from eroute.errors import Overloaded, Unavailable
from eroute.inference.batching import Batcher, Priority
from tests.support.programs import eventually


class Held:
    """A batcher whose workers are kept busy until `release`, so that a queue can be laid out."""

    def __init__(self, size=3, workers=1):
        self.batches, self.gate = [], threading.Event()
        self.queue = Batcher("test", self.work, group=len, size=lambda _: size, workers=workers, capacity=40)
        self.queue.submit(["hold"], Priority.SHADOW)
        eventually(lambda: self.batches)

    def work(self, items):
        self.batches.append(items)
        if items == ["hold"]:
            self.gate.wait()
        if "bad" in items:
            raise RuntimeError("broken")
        return [item.upper() for item in items]

    def release(self, futures):
        self.gate.set()
        return [future.result(30) for future in futures]


def test_batches_follow_the_oldest_item_and_its_group():
    held = Held()
    items = ["a", "bb", "c", "d", "ee", "f"]
    assert held.release(held.queue.submit(items, Priority.LIVE)) == [item.upper() for item in items]
    assert held.batches[1:] == [["a", "c", "d"], ["bb", "ee"], ["f"]]


def test_live_work_goes_first_and_the_rest_still_has_a_share():
    held = Held(size=1)
    futures = [
        f for priority in reversed(Priority) for f in held.queue.submit([priority.value] * 30, priority)
    ]
    held.release(futures)
    first = [batch[0] for batch in held.batches[1:17]]
    assert (first.count("live"), first.count("bulk"), first.count("shadow")) == (12, 2, 2)


def test_shadow_work_leaves_a_worker_for_live_requests():
    held = Held(workers=2)
    [shadow] = held.queue.submit(["more"], Priority.SHADOW)
    assert held.queue.run(["live"], Priority.LIVE) == ["LIVE"]
    assert not shadow.done()
    assert held.release([shadow]) == ["MORE"]


def test_cancelled_items_are_dropped_and_a_failure_answers_its_whole_batch():
    held = Held()
    gone, bad, beside, later = held.queue.submit(["gone", "bad", "two", "later"], Priority.LIVE)
    gone.cancel()
    assert held.release([later]) == ["LATER"]
    assert [str(future.exception()) for future in (bad, beside)] == ["broken"] * 2
    assert ["gone"] not in held.batches


def test_a_full_queue_refuses_at_once_and_closing_answers_those_that_wait():
    held = Held()
    waiting = held.queue.submit(["a"] * 39, Priority.LIVE)
    with pytest.raises(Overloaded):
        held.queue.submit(["b", "c"], Priority.LIVE)
    held.queue.close(patience=0)
    assert all(isinstance(future.exception(), Unavailable) for future in waiting)
    held.gate.set()


@pytest.mark.parametrize(
    ("files", "held_to_one"),
    [
        ({"cpu.max": "50000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_workers_follow_a_containers_quota(tmp_path, files, held_to_one):
    unlimited = usable_cpus(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert usable_cpus(tmp_path) == (1 if held_to_one else unlimited)
