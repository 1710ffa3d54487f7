-- Takes a place in the queue, or keeps it. waiters.lua describes the queue.
local function enqueue(terms, now, rank, dozing)
  local LONGEST_WINDOW = 2000
  local deadline, ttl = now + 1000 * math.min(LONGEST_WINDOW, tonumber(lease)), '3000'
  if dozing then deadline, rank, ttl = 0, -1, '33000' end
  local entry = terms .. ' ' .. digits(deadline) .. ' ' .. number .. ' ' .. spare .. ' ' .. holder
  local known = redis.call('HSET', entries, owner, entry) == 0
  -- Another waiter may doze for longer.
  local left = redis.call('PTTL', queue)
  if left > tonumber(ttl) then ttl = digits(left) end
  redis.call('PEXPIRE', entries, ttl)
  if known and (dozing or redis.call('ZSCORE', queue, owner) == '-1') then redis.call('ZREM', queue, owner) end
  redis.call('ZADD', queue, 'NX', digits(rank), owner)
  redis.call('PEXPIRE', queue, ttl)
end
