-- Takes a place in the queue, or keeps it. waiters.lua describes the queue.
local function enqueue(terms, now, rank)
  local LONGEST_WINDOW, QUEUE_TTL = 2000, '3000'
  local deadline = now + 1000 * math.min(LONGEST_WINDOW, tonumber(lease))
  redis.call('HSET', entries, owner, terms .. ' ' .. digits(deadline) .. ' ' .. number .. ' ' .. spare .. ' ' .. holder)
  redis.call('PEXPIRE', entries, QUEUE_TTL)
  redis.call('ZADD', queue, 'NX', digits(rank), owner)
  redis.call('PEXPIRE', queue, QUEUE_TTL)
end
