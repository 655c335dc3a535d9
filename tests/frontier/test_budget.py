import asyncio

import pytest

from tests.support.growth import padded
from tests.support.web import xml
from wsdlhunter.config import MIB, Config
from wsdlhunter.frontier.budget import ByteBudget
from wsdlhunter.net.client import Client, HttpRequest


def test_large_bodies_take_turns_and_small_ones_never_wait():
    async def run():
        budget = ByteBudget(10 * MIB)
        assert budget.reserve(1, 8 * MIB) is None
        assert budget.reserve(2, 30 * MIB) is None  # The one that may go over.
        third, fourth = budget.reserve(3, 30 * MIB), budget.reserve(4, 30 * MIB)
        assert budget.reserve(5, 1000) is None
        budget.release([1, 5])
        assert not third.done()
        budget.release([2])
        assert (third.done(), fourth.done()) == (True, False)

    asyncio.run(run())


def test_bodies_of_unknown_length_that_fill_the_budget_can_all_end():
    async def download(budget, number):
        for size in range(MIB, 9 * MIB, MIB):
            await (budget.reserve(number, size) or asyncio.sleep(0))
        budget.release([number])
        return number

    async def run():
        budget = ByteBudget(10 * MIB)
        return await asyncio.wait_for(asyncio.gather(*(download(budget, n) for n in range(16))), 60)

    assert asyncio.run(run()) == list(range(16))


def test_waiting_for_room_does_not_count_towards_the_timeout(web):
    web.routes["/"] = "body"

    async def run():
        async def room():
            deadlines.append((request.deadline, request.deadline.when()))
            await asyncio.sleep(0.05)

        client = Client(Config(fence="127.0.0.0/8"))
        request = HttpRequest(web.url + "/", reserve=lambda size: room())
        started = asyncio.get_running_loop().time()
        answer = await client.fetch(request)
        await client.close()
        return answer.body, deadlines[0][0].when() - started - request.timeout

    deadlines = []
    body, extension = asyncio.run(run())
    assert (body, deadlines[0][1]) == (b"body", None)
    assert extension >= 0.04


@pytest.mark.slow
def test_crawl_of_more_than_the_budget_reads_every_document(hunter, web):
    web.routes["/"] = "".join(f'<a href="S{n}.wsdl">.</a>' for n in range(12))
    web.routes |= {f"/S{n}.wsdl": xml(padded(f"S{n}", 5 * MIB)) for n in range(12)}

    hunter.crawl("site", url=web.url + "/")

    assert hunter.column("SELECT count(*) FROM services WHERE complete") == [12]
