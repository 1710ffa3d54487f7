-- Releases the previous owner and asks for the next, behind whoever already waits. Safe to repeat.
local previous = ARGV[11]
local held = onLock('HDEL', previous) == 1
if not held then dequeue(previous) end
if unshare(previous, held) then offer(micros()) end
local released = held and 'held ' or 'gone '
if ballot ~= '' then return released .. vote(take) end
local now = micros()
return released .. take(now, now, now)
