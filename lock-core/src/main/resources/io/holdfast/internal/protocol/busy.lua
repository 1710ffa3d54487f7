-- Refuses a plain lock that somebody else holds.
if not kind then
  local left = redis.call('PTTL', lock)
  if left ~= -2 and not redis.call('HGET', lock, owner) and redis.call('EXISTS', tombstone) == 0 then
    -- A dozer whose entry is gone has been woken, whether it heard that or not, and needs a place to get its turn.
    local dozing = intent == 'doze' or (intent == 'doze-on' and redis.call('HGET', entries, owner))
    if intent ~= 'try' then
      local now = micros()
      enqueue('x hand-over', now, now, dozing)
    end
    return (dozing and 'dozing ' or 'busy ') .. digits(left)
  end
end
