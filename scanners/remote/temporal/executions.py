"""What a namespace runs: workflows, and standalone activities, which belong to no workflow."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar

from temporalio.api import workflowservice
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import ActivityExecutionStatus, WorkflowExecutionStatus

from .payloads import Contents
from .service import NotFound, Service

api = workflowservice.v1


@dataclass(frozen=True)
class Execution:
    """One run. Its methods raise `NotFound` once it has gone."""

    noun: ClassVar[str]  # as the `temporal` command has it
    namespace: str
    name: str
    run_id: str
    modified: float = field(compare=False)
    is_open: bool = field(compare=False)

    def read(self, service: Service, contents: Contents) -> None:
        raise NotImplementedError

    def delete(self, service: Service) -> None:
        raise NotImplementedError

    def is_readable(self, service: Service) -> bool:
        with suppress(NotFound):
            self.read(service, Contents())
            return True
        return False


class Workflow(Execution):
    noun = "workflow"

    def read(self, service: Service, contents: Contents) -> None:
        request = api.GetWorkflowExecutionHistoryRequest(
            namespace=self.namespace, execution=self._execution(), skip_archival=True
        )
        action = "get_workflow_execution_history"
        for event in service.listing(action, request, lambda page: page.history.events):
            contents.add(event, f"event {event.event_id}")

    def delete(self, service: Service) -> None:
        request = api.DeleteWorkflowExecutionRequest(
            namespace=self.namespace, workflow_execution=self._execution()
        )
        service.call("delete_workflow_execution", request)

    def _execution(self) -> WorkflowExecution:
        # Without the run's id, only the latest run of the workflow would be meant.
        return WorkflowExecution(workflow_id=self.name, run_id=self.run_id)


class Activity(Execution):
    noun = "activity"

    def read(self, service: Service, contents: Contents) -> None:
        request = api.DescribeActivityExecutionRequest(
            namespace=self.namespace,
            activity_id=self.name,
            run_id=self.run_id,
            include_input=True,
            include_outcome=True,
            include_heartbeat_details=True,
            include_last_failure=True,
        )
        described = service.call("describe_activity_execution", request)
        contents.add_owners_in(described.input)
        contents.add(described, "activity")

    def delete(self, service: Service) -> None:
        request = api.DeleteActivityExecutionRequest(
            namespace=self.namespace, activity_id=self.name, run_id=self.run_id
        )
        service.call("delete_activity_execution", request)


Listed = tuple[Execution, Any]  # with its entry in the listing, which holds text of its own


def workflows(service: Service, namespace: str) -> Iterator[Listed]:
    request = api.ListWorkflowExecutionsRequest(namespace=namespace, page_size=200)
    for entry in service.listing("list_workflow_executions", request, lambda p: p.executions):
        name, run_id = entry.execution.workflow_id, entry.execution.run_id
        modified = entry.close_time.seconds or entry.start_time.seconds
        is_open = _is_open(WorkflowExecutionStatus.Name(entry.status))
        yield Workflow(namespace, name, run_id, modified, is_open), entry


def activities(service: Service, namespace: str) -> Iterator[Listed]:
    request = api.ListActivityExecutionsRequest(namespace=namespace, page_size=200)
    for entry in service.listing("list_activity_executions", request, lambda p: p.executions):
        modified = entry.close_time.seconds or entry.schedule_time.seconds
        is_open = _is_open(ActivityExecutionStatus.Name(entry.status))
        yield Activity(namespace, entry.activity_id, entry.run_id, modified, is_open), entry


def _is_open(status: str) -> bool:
    return status.endswith(("_RUNNING", "_PAUSED"))
