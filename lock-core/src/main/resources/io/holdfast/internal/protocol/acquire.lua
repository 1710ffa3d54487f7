-- Asks one master for the lock. A plain request comes this far only if the lock is awaited, or its own.
local now = micros()
return take(now, now, now)
