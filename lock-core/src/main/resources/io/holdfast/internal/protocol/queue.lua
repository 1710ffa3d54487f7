-- Whose turn it is. A script holds up the whole server, so waiters beyond this number are served when they ask again.
local MOST_AT_ONCE = 100

-- When their turn has come, all the waiting readers enter together, past the writers between them but past nobody who is
-- fair. Those who come later find a writer first in line.
local function admitCompany(now, asker)
  local index = 1
  for _ = 1, MOST_AT_ONCE do
    local waiter = waiterAt(index, now)
    if not waiter or waiter.service ~= 'hand-over' then return end
    if waiter.owner == asker or blockedFor(waiter.mode, now) then index = index + 1 else serve(waiter, now, hold) end
  end
end

-- Serves the waiters in order, up to `asker` or the first that the holders keep out.
-- Answers with the waiter that is first now, or that got the lock alone.
local function offer(now, asker)
  -- The woken admit each other, so the one mode among them that is not 'is' speaks for all.
  local index, woken, reserved = 0, nil, 'is'
  for served = 0, MOST_AT_ONCE do
    local waiter = waiterAt(index, now)
    if not waiter or waiter.owner == asker or served == MOST_AT_ONCE then return woken or waiter end
    if (woken and conflicts(reserved, waiter.mode)) or blockedFor(waiter.mode, now) then
      if served > 0 and not woken and waiter.service == 'hand-over' then admitCompany(now, asker) end
      return woken or waiter
    end
    serve(waiter, now, hold)
    if waiter.mode == 'x' then return waiter end
    if waiter.service == 'wake' then
      index, woken = index + 1, woken or waiter
      if reserved == 'is' then reserved = waiter.mode end
    end
  end
end
