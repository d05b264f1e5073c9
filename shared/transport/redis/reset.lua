-- Forgets every patient at once. Their logs are then unreachable, and sweep.lua deletes them.
return change(function()
  redis.call('UNLINK', snapshot, queue, expiries)
  redis.call('HSET', snapshot, 'origin', ARGV[3])
end)
