-- Grants a plain lock that nobody holds or awaits. Lua builds its functions anew in every run, so this comes first.
if ARGV[10] == 'x' and ARGV[9] == '' and ARGV[8] == '' and redis.call('EXISTS', lock, KEYS[6], queue) == 0 then
  local now = micros()
  local token = drawToken(now, ARGV[4])
  record(ARGV[2], 'x', token, now, ARGV[5])
  redis.call('PEXPIRE', lock, ARGV[3])
  return 'granted ' .. token
end
