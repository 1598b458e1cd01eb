# Left out of every prompt, so that with workers off the model hears nothing of them.
policy:
  allow_implicit_invocation: false
