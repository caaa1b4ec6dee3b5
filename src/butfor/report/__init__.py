"""An answer for people and programs: terminal text, JSON, pictures and notation to correct."""
