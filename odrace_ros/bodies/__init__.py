"""What moves the robots: twists in, poses out. Sensing, rewards and gating stay in `world`."""
