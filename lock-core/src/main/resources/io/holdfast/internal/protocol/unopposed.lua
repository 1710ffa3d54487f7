-- Votes on an exclusive lock that nobody holds or awaits.
if kind == 'x usual wake' and gateField == '' and intent ~= 'stand-by' and redis.call('EXISTS', lock, tombstone, queue) == 0 then
  return vote(function(now, floor)
    local token = drawToken(floor, spare)
    holdAlone(owner, 'x', token, now, holder, lease)
    return 'granted ' .. token
  end)
end
