"""Quizzes: their files, a variant for each student, and marks from a quiz system's export."""
