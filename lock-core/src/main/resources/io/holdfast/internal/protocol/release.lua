-- Gives up the lock or the place in its queue. Safe to repeat. Answers 'held' or 'gone'.
local freed = (gateField and onLock('HDEL', gateField) == 1) or held
if others > 1 then unshare(owner, held) end
if others % 2 == 1 then
  if not held then dequeue(owner) end
  if offer(micros()) then freed = false end
end
if gateChannel and freed then
  redis.pcall('PUBLISH', gateChannel, '0')
  -- On a cluster, Redisson's waiters listen to the shard's channel where the server has one.
  redis.pcall('SPUBLISH', gateChannel, '0')
end
return held and 'held' or 'gone'
