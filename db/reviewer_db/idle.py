from reviewer_db.cache import cached as cached
