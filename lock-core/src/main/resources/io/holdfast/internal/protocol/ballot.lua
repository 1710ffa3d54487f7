-- A Redlock master's part in a round. Its answer, which can also be 'young <seconds left>', ends in its time and run id.
local function vote(decide)
  local LONGEST_LAG = 3600e6
  local now = micros()
  local proposal, rank, maxLease = string.match(ballot, '(%d+) (%d+) (%d+)')
  local run, tooYoungFor, uptime = '-', 0, math.huge
  if marker then run, tooYoungFor, uptime = age(maxLease) end
  local signature = ' ' .. digits(now) .. ' ' .. run
  if tooYoungFor > 0 and not certificateOf(marker, run) then
    if gateField ~= '' then redis.call('HDEL', lock, gateField) end
    return 'young ' .. digits(tooYoungFor) .. signature
  end
  -- The floor trails the clock so that a proposal can beat it, but never reaches back to tokens that are forgotten:
  -- those from before this run, or from before the counter expired.
  local lag = math.min(maxLease * 500, LONGEST_LAG)
  local floor = now - math.min(lag, math.max(0, uptime - 1) * 1000000)
  -- A proposal far ahead would outrun the floor of a master that has restarted.
  proposal = tonumber(proposal)
  if proposal < now + lag / 2 then floor = math.max(floor, proposal) end
  local answer = decide(now, floor, rank == '0' and now or tonumber(rank))
  -- For the master's next run, should it come back with its data. A young voter has its certificate for that.
  if marker and tooYoungFor == 0 then markInUse(marker) end
  return answer .. signature
end
