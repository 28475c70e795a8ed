"""What a tutor would say. Every sentence is made from the finished working, so it cannot contradict it."""
