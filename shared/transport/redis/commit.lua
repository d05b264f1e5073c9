-- The one moment at which the snapshot moves. From here on, whoever owns it applies the queue before reading.
return change(function()
  local position, parts = ARGV[3], tonumber(ARGV[4])
  if redis.call('LLEN', queue) ~= parts then return lost() end
  redis.call('HSET', snapshot, 'position', position, 'unapplied', parts)
end)
