-- The lock's queue: `queue` orders the waiting owners, and `entries` has for each
-- '<mode> <hand-over, fair or wake> <deadline in microseconds> <ask number> <spare tokens> <holder>'.
-- A dozing waiter has the deadline 0, so it delays nobody, and the rank -1, so whoever looks for the first waiter wakes it.
local function dequeue(owner)
  redis.call('ZREM', queue, owner)
  redis.call('HDEL', entries, owner)
end

local function tell(owner, message)
  local inbox = string.match(queue, '^[^\255]*') .. 'inbox:' .. (string.match(owner, ':(.*):') or '')
  -- Where pub/sub is forbidden, the waiter finds out when it next asks.
  redis.pcall('PUBLISH', inbox, message)
end

local function wake(owner, number)
  if owner ~= GUEST then tell(owner, 'wake ' .. owner .. ' ' .. number) end
end

local function serve(waiter, now, hold)
  local owner = waiter.owner
  if waiter.service == 'wake' then return wake(owner, waiter.number) end
  local token = drawToken(now, waiter.spare)
  hold(owner, waiter.mode, token, now, waiter.holder, digits(waiter.left))
  dequeue(owner)
  tell(owner, 'granted ' .. owner .. ' ' .. waiter.number .. ' ' .. token)
end

-- Drops the dead on the way. Only the deadline says who lives: PUBLISH counts no subscriber on another node.
local function waiterAt(index, now)
  local at = index == 0 and '0' or digits(index)
  while true do
    local owner = redis.call('ZRANGE', queue, at, at)[1]
    if not owner then return nil end
    local entry = redis.call('HGET', entries, owner) or ''
    local mode, service, deadline, number, spare, holder = string.match(entry, '^(%a+) (%S+) (%d+) (%d+) (%d+) (.*)')
    local left = deadline and math.ceil((deadline - now) / 1000) or 0
    if left > 0 then
      return {owner = owner, mode = mode, service = service, left = left, number = number, spare = spare, holder = holder}
    end
    dequeue(owner)
    -- A late copy of an earlier ask can have given a dozer a deadline, so all who are dropped are told.
    if deadline then wake(owner, number) end
  end
end
