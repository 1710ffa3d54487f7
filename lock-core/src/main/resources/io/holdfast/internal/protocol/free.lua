-- Grants a plain lock that nobody holds or awaits.
if not kind and redis.call('EXISTS', lock, tombstone, queue) == 0 then
  local now = micros()
  local token = drawToken(now, spare)
  holdAlone(owner, 'x', token, now, holder, lease)
  return 'granted ' .. token
end
