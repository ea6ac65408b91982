/* SPDX-License-Identifier: MIT */
/*
 * Streams between the functions of one kernel. Those run one after another, as
 * in Vitis's C simulation, so a stream has no depth and an empty one never fills.
 */
#ifndef MFPGA_HLS_STREAM_H
#define MFPGA_HLS_STREAM_H

#include <deque>

namespace hls
{
template <typename T, int DEPTH = 0> struct stream;

template <typename T> struct stream<T, 0> {
	explicit stream(const char *name = nullptr)
	{
	}

	stream(const stream &) = delete;

	bool empty() const
	{
		return items.empty();
	}

	bool full() const
	{
		return false;
	}

	unsigned int size() const
	{
		return items.size();
	}

	bool read_nb(T &item)
	{
		if (empty())
			return false;
		item = items.front();
		items.pop_front();
		return true;
	}

	void read(T &item)
	{
		if (!read_nb(item))
			__builtin_trap();
	}

	T read()
	{
		T item;

		read(item);
		return item;
	}

	void write(const T &item)
	{
		items.push_back(item);
	}

	bool write_nb(const T &item)
	{
		write(item);
		return true;
	}

	void operator>>(T &item)
	{
		read(item);
	}

	void operator<<(const T &item)
	{
		write(item);
	}

	std::deque<T> items;
};

template <typename T, int DEPTH> struct stream : stream<T, 0> {
	using stream<T, 0>::stream;
};
}

#endif
