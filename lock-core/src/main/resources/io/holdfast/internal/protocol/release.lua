-- Gives up the lock or the place in its queue. Safe to repeat. Answers 'held' or 'gone'.
-- `channel` is the one of Redisson's waiters. The adapter also gives its `gateField` there. A client beside Redisson
-- gives `courtesy` instead: the milliseconds for which Holdfast's waiters stand back, if anybody listens.
local function wakeRedisson()
  local plain = redis.pcall('PUBLISH', channel, '0')
  -- On a cluster, Redisson's waiters listen to the shard's channel where the server has one.
  local sharded = redis.pcall('SPUBLISH', channel, '0')
  return (tonumber(plain) or 0) + (tonumber(sharded) or 0) > 0
end

local function keepTurnForRedisson()
  local now = micros()
  -- The first waiter may not listen to Redisson's channel. By asking it learns when the turn ends.
  dequeue(GUEST)
  local first = waiterAt(0, now)
  if first then wake(first.owner, first.number) end
  redis.call('HSET', entries, GUEST, 'x wake ' .. digits(now + 1000 * courtesy) .. ' 0 0 ' .. GUEST)
  redis.call('ZADD', queue, '0', GUEST)
  for _, key in ipairs({entries, queue}) do
    if redis.call('PTTL', key) < tonumber(courtesy) then redis.call('PEXPIRE', key, courtesy) end
  end
end

local freed = (channel and not courtesy and onLock('HDEL', gateField) == 1) or held
if others > 1 then unshare(owner, held) end
if courtesy and held and redis.call('EXISTS', lock) == 0 and wakeRedisson() and courtesy ~= '0' then keepTurnForRedisson() end
if others % 2 == 1 then
  if not held then dequeue(owner) end
  -- Behind an exclusive holder nobody's turn has come, and those who doze are left in peace.
  if not freed and others == 1 and redis.call('EXISTS', lock) == 1 then return 'gone' end
  -- A waiter that was only woken may be dead.
  if offer(micros()) and freed and channel and redis.call('EXISTS', lock) == 1 then freed = false end
end
if channel and not courtesy and freed then wakeRedisson() end
return held and 'held' or 'gone'
