-- The lock's queue: `queue` orders the waiting owners, and `entries` has for each
-- '<mode> <hand-over or wake> <deadline in microseconds> <ask number> <spare tokens> <holder>'.
local function dequeue(owner)
  redis.call('ZREM', queue, owner)
  redis.call('HDEL', entries, owner)
end

-- Drops the dead on the way. Only the deadline says who lives: PUBLISH counts no subscriber on another node.
local function firstWaiter(now)
  while true do
    local owner = redis.call('ZRANGE', queue, '0', '0')[1]
    if not owner then return nil end
    local entry = redis.call('HGET', entries, owner) or ''
    local service, deadline, number, spare, holder = string.match(entry, '^%a+ (%S+) (%d+) (%d+) (%d+) (.*)')
    local left = deadline and math.ceil((deadline - now) / 1000) or 0
    if left > 0 then return owner, left, service, number, spare, holder end
    dequeue(owner)
  end
end

-- Offers the free lock to the first waiter, unless that is `asker`.
-- Answers with that waiter, if there is one, and with the milliseconds for which the lock is now its own.
local function offer(now, asker)
  local owner, left, service, number, spare, holder = firstWaiter(now)
  if not owner or owner == asker then return owner, 0 end
  local message = 'wake ' .. owner .. ' ' .. number
  if service == 'hand-over' then
    local token = drawToken(now, spare)
    hold(owner, token, digits(now), holder, left)
    dequeue(owner)
    message = 'granted ' .. owner .. ' ' .. number .. ' ' .. token
  end
  local inbox = string.match(queue, '^[^\255]*') .. 'inbox:' .. (string.match(owner, ':(.*):') or '')
  -- Where pub/sub is forbidden, the waiter finds out when it next asks.
  redis.pcall('PUBLISH', inbox, message)
  return owner, left
end
