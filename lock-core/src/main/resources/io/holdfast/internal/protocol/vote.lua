-- Asks a Redlock master for the lock.
return vote(take)
