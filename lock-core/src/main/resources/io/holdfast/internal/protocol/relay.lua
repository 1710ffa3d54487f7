-- Releases the previous owner and asks for the next, behind whoever already waits. Safe to repeat.
local previous = ARGV[10]
if onLock('HDEL', previous) == 1 then return 'held ' .. take() end
dequeue(previous)
return 'gone ' .. take()
