"""The temporal connector on the real dev server."""

import dataclasses
import json
from datetime import timedelta
from functools import partial

import pytest

from tests.scanners.databases.frameworks import Workflows
from tests.scanners.databases.proxies import grpc_proxy
from tests.support import needs, servers
from tests.support.rig.waiting import wait_until


@pytest.fixture
def workflows(app):
    workflows = Workflows(servers.shared(servers.temporal))
    app.use(workflows.entry)
    return workflows


def names(workflows):
    return [name for name, *_ in workflows.listed()]


def test_every_run_of_the_person_goes_and_a_running_one_is_in_use(app, workflows):
    workflows.run(
        ("daily", "Ask Zoë Müller."),
        ("daily", {"to": "zoe.mueller@example.com"}),
        ("daily", "Ask Bob Stone."),
        ("with-memo", "No nuts.", {"memo": {"user_id": "cust-4471"}}),
        ("with-input", {"customerId": "cust-4471"}),
        ("support-cust-4471", "Has a dog."),
        ("support-cust-4471-b", "Likes tea."),
    )
    workflows.run(("live", "Zoë Müller is waiting."), running=True)

    receipt = app.purge("--id", "app=cust-4471", expect=3)

    assert names(workflows) == ["daily", "live", "support-cust-4471-b"]
    assert [store["outcome"] for store in receipt["stores"]] == ["in-use"]
    assert "similar-ids" in {limit["code"] for limit in receipt["limits"]}


def test_an_accepted_delete_is_pending_until_the_history_is_gone(app, workflows, tmp_path):
    """https://github.com/temporalio/temporal/issues/8125"""
    accepted, saved = [], tmp_path / "receipt.json"

    def slow_and_older(method, request, context, forward):
        """A server takes half a minute to delete, which the tests' own has been told not to."""
        if method == "ListActivityExecutions":
            context.abort(needs.need_module("grpc").StatusCode.UNIMPLEMENTED, "")
        if method != "DeleteWorkflowExecution":
            return forward(request)
        accepted.append(partial(forward, request))
        return b""

    with grpc_proxy(workflows.address, slow_and_older) as address:
        app.use({**workflows.entry, "address": address, "wait_seconds": 0})
        workflows.run(("chat", "Ask Zoë Müller."))

        receipt = app.purge("--receipt", saved, expect=3)
        assert [store["outcome"] for store in receipt["stores"]] == ["pending"]
        assert names(workflows) == ["chat"]
        assert "vendor-scope" in {limit["code"] for limit in receipt["limits"]}

        accepted[0]()
        wait_until(lambda: not names(workflows), "the delete")
        assert app("verify", saved)["gone"] is True
        assert json.loads(saved.read_text())["status"] == "incomplete"


def test_encrypted_payloads_and_schedules_are_reported(app, workflows):
    converter, client = map(needs.need_module, ("temporalio.converter", "temporalio.client"))

    class Reversing(converter.PayloadCodec):
        async def encode(self, payloads):
            encoding = {"encoding": b"binary/encrypted"}
            return [type(p)(metadata=encoding, data=p.data[::-1]) for p in payloads]

        decode = encode

    sealing = dataclasses.replace(converter.default(), payload_codec=Reversing())
    workflows.run(("sealed", "Ask Zoë Müller."), data_converter=sealing)
    action = client.ScheduleActionStartWorkflow("Chat", "Zoë Müller", id="w", task_queue="chats")

    async def schedule(connection):
        await connection.create_schedule("weekly", client.Schedule(action, client.ScheduleSpec()))

    async def listed(connection):
        return [each async for each in await connection.list_schedules()]

    workflows.use(schedule)
    wait_until(lambda: workflows.use(listed), "the schedule")
    assert {p["code"] for p in app.purge(expect=3)["problems"]} == {"encrypted", "in-use"}


def test_scan_lists_each_namespace_with_its_retention(app, workflows):
    app.use({"type": "temporal", "address": workflows.address})
    stores = {store["location"].rpartition("/")[2]: store for store in app("scan")["stores"]}
    assert stores[workflows.namespace]["controls"]["expiry_days"] == 3
    assert "default" in stores
    assert "temporal-system" not in stores


def test_standalone_activities_go_like_runs(app, workflows):
    async def start(connection):
        settings = {"task_queue": "mail", "start_to_close_timeout": timedelta(minutes=5)}
        inputs = {
            "named": "Ask Zoë Müller.",
            "owned": {"user_id": "cust-4471"},
            "other": "Ask Bob.",
        }
        for name, given in inputs.items():
            started = await connection.start_activity("Send", given, id=name, **settings)
            await started.terminate()
        await connection.start_activity("Send", "Zoë Müller waits.", id="live", **settings)

    async def listed(connection):
        found = [each async for each in connection.list_activities("")]
        return {each.activity_id: each.status.name for each in found}

    workflows.use(start)
    expected = dict.fromkeys(("named", "owned", "other"), "TERMINATED") | {"live": "RUNNING"}
    wait_until(lambda: workflows.use(listed) == expected, "the activities")

    receipt = app.purge("--id", "app=cust-4471", expect=3)

    assert sorted(workflows.use(listed)) == ["live", "other"]
    assert [store["outcome"] for store in receipt["stores"]] == ["in-use"]
