-- Ends a release that leaves the lock free, with an exclusive waiter first in line or none alive.
if held and others == 1 and not channel and redis.call('EXISTS', lock) == 0 then
  local now = micros()
  local waiter = waiterAt(0, now)
  if not waiter then return 'held' end
  if waiter.mode == 'x' then
    serve(waiter, now, holdAlone)
    return 'held'
  end
end
