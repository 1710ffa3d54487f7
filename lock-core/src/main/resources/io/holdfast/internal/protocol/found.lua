-- Stores a founding certificate if one is given and lists this run. Safe to repeat.
-- Answers '<run id> <seconds until old enough> <certificate that lists this run, or ->'.
local marker, maxLease, certificate = KEYS[1], tonumber(ARGV[2]), ARGV[3]
local run, tooYoungFor = age(maxLease)
if tooYoungFor > 0 and string.find(certificate, run, 1, true) then
  redis.call('SET', marker, certificate, 'EX', tooYoungFor + 60)
end
return run .. ' ' .. tooYoungFor .. ' ' .. (certificateOf(marker, run) or '-')
