# Left out of every prompt: a plan points here when there is one, and a user can call it by name.
policy:
  allow_implicit_invocation: false
