-- Refuses a plain lock that somebody else holds.
if not kind then
  local left = redis.call('PTTL', lock)
  if left ~= -2 and not redis.call('HGET', lock, owner) and redis.call('EXISTS', tombstone) == 0 then
    if intent ~= 'try' then
      local now = micros()
      enqueue('x hand-over', now, now, intent == 'doze')
    end
    return 'busy ' .. digits(left)
  end
end
