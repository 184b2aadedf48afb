"""The server's side of the fleet. People act through `desk.Desk`, machines through `dispatch`."""
