// Every decision that memcat takes. A forbid beats a permit, and no permit means refuse.
// decide.py lists the actions in each "any-" group and the reason for each @id.

@id("owner")
permit (principal, action in [Action::"any-read", Action::"any-add", Action::"any-change"], resource)
when { principal.role == "owner" };

@id("reader")
permit (principal, action in Action::"any-read", resource)
when { principal.names.containsAny(resource.readers) };

@id("writer")
permit (principal, action in [Action::"any-add", Action::"any-change"], resource)
when { principal.names.containsAny(resource.writers) };

@id("signed-in")
permit (principal, action in Action::"any-connect", resource)
when { ["member", "viewer", "officer", "admin"].contains(principal.role) };

@id("viewer")
permit (principal, action in Action::"any-view", resource)
when { ["viewer", "officer"].contains(principal.role) };

@id("officer")
permit (principal, action in Action::"any-handle", resource)
when { principal.role == "officer" };

@id("admin")
permit (
  principal,
  action in [
    Action::"any-read", Action::"any-add", Action::"any-change",
    Action::"any-view", Action::"any-handle", Action::"any-manage"
  ],
  resource
)
when { principal.role == "admin" };

@id("enrolment")
permit (principal, action in Action::"any-join", resource)
when { ["enroll", "admin"].contains(principal.role) };

@id("laptop")
permit (principal, action in Action::"any-check-in", resource)
when { principal.role == "laptop" };

@id("other-client")
forbid (principal, action, resource)
when {
  !principal.clients.isEmpty() &&
  !resource.clients.isEmpty() &&
  !principal.clients.containsAny(resource.clients)
};

@id("company-wide")
forbid (principal, action in [Action::"any-view", Action::"any-handle", Action::"any-manage"], resource)
unless { principal.clients.isEmpty() };

@id("held")
forbid (principal, action in Action::"any-change", resource)
when { resource.held };

@id("secret")
forbid (principal, action, resource)
when { context.secret };

@id("poisoning")
forbid (principal, action, resource)
when { context.poisoned };

@id("erased-person")
forbid (principal, action, resource)
when { context.erased_person };

@id("second-officer")
forbid (principal, action == Action::"request-approve", resource)
when { context.own_review };
