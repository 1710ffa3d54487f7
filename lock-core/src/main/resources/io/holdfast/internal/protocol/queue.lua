-- The lock's queue: `queue` orders the waiting owners, and `entries` has for each
-- '<mode> <hand-over, fair or wake> <deadline in microseconds> <ask number> <spare tokens> <holder>'.
-- A script holds up the whole server. Waiters beyond this number are served when they ask again.
local MOST_AT_ONCE = 100

local function dequeue(owner)
  redis.call('ZREM', queue, owner)
  redis.call('HDEL', entries, owner)
end

-- Drops the dead on the way. Only the deadline says who lives: PUBLISH counts no subscriber on another node.
local function waiterAt(index, now)
  while true do
    local owner = redis.call('ZRANGE', queue, index, index)[1]
    if not owner then return nil end
    local entry = redis.call('HGET', entries, owner) or ''
    local mode, service, deadline, number, spare, holder = string.match(entry, '^(%a+) (%S+) (%d+) (%d+) (%d+) (.*)')
    local left = deadline and math.ceil((deadline - now) / 1000) or 0
    if left > 0 then
      return {owner = owner, mode = mode, service = service, left = left, number = number, spare = spare, holder = holder}
    end
    dequeue(owner)
  end
end

local function serve(waiter, now)
  local owner = waiter.owner
  local message = 'wake ' .. owner .. ' ' .. waiter.number
  if waiter.service ~= 'wake' then
    local token = drawToken(now, waiter.spare)
    hold(owner, waiter.mode, token, now, waiter.holder, waiter.left)
    dequeue(owner)
    message = 'granted ' .. owner .. ' ' .. waiter.number .. ' ' .. token
  end
  local inbox = string.match(queue, '^[^\255]*') .. 'inbox:' .. (string.match(owner, ':(.*):') or '')
  -- Where pub/sub is forbidden, the waiter finds out when it next asks.
  redis.pcall('PUBLISH', inbox, message)
end

-- When their turn has come, all the waiting readers enter together, past the writers between them but past nobody who is
-- fair. Those who come later find a writer first in line.
local function admitCompany(now, asker)
  local index = 1
  for _ = 1, MOST_AT_ONCE do
    local waiter = waiterAt(index, now)
    if not waiter or waiter.service ~= 'hand-over' then return end
    if waiter.owner == asker or blockedFor(waiter.mode, now) then index = index + 1 else serve(waiter, now) end
  end
end

-- Serves the waiters in order, up to `asker` or the first that the holders keep out.
-- Answers with the waiter that is first now, or that got the lock alone.
local function offer(now, asker)
  local index, woken = 0, nil
  for served = 0, MOST_AT_ONCE do
    local waiter = waiterAt(index, now)
    if not waiter or waiter.owner == asker or served == MOST_AT_ONCE then return woken or waiter end
    if (woken and conflicts(woken.mode, waiter.mode)) or blockedFor(waiter.mode, now) then
      if served > 0 and not woken and waiter.service == 'hand-over' then admitCompany(now, asker) end
      return woken or waiter
    end
    serve(waiter, now)
    if waiter.mode == 'x' then return waiter end
    if waiter.service == 'wake' then index, woken = index + 1, woken or waiter end
  end
end
