d: inner
