/* An initiator socket that makes up its own transactions, and keeps the direct pointers it is
 * given. */
#ifndef VB_PLATFORM_TLM_INITIATOR_H
#define VB_PLATFORM_TLM_INITIATOR_H

#include <algorithm>
#include <cstring>
#include <vector>

#include <systemc>
#include <tlm>
#include <tlm_utils/simple_initiator_socket.h>

template <unsigned BUSWIDTH = 32>
class vb_tlm_initiator
    : public tlm_utils::simple_initiator_socket<vb_tlm_initiator<BUSWIDTH>, BUSWIDTH>
{
  public:
    explicit vb_tlm_initiator(const char *name)
        : tlm_utils::simple_initiator_socket<vb_tlm_initiator, BUSWIDTH>(name)
    {
        this->register_invalidate_direct_mem_ptr(this, &vb_tlm_initiator::forget_regions);
    }

    /* As b_transport, which it calls unless DMI will do. False after an error response. */
    bool transfer(tlm::tlm_command command, uint64_t address, void *bytes, size_t length,
                  sc_core::sc_time &delay)
    {
        if (access_directly(command == tlm::TLM_READ_COMMAND, address, bytes, length, delay))
            return true;

        tlm::tlm_generic_payload transaction;
        transaction.set_command(command);
        transaction.set_address(address);
        transaction.set_data_ptr(static_cast<unsigned char *>(bytes));
        transaction.set_data_length(length);
        transaction.set_streaming_width(length);
        (*this)->b_transport(transaction, delay);
        if (transaction.is_dmi_allowed())
            ask_for_region(command, address);
        return transaction.is_response_ok();
    }

  private:
    std::vector<tlm::tlm_dmi> regions;

    bool access_directly(bool is_read, uint64_t address, void *bytes, size_t length,
                         sc_core::sc_time &delay)
    {
        for (const tlm::tlm_dmi &region : regions) {
            if (address < region.get_start_address() ||
                address + length - 1 > region.get_end_address() ||
                !(is_read ? region.is_read_allowed() : region.is_write_allowed()))
                continue;
            void *memory = region.get_dmi_ptr() + (address - region.get_start_address());
            std::memcpy(is_read ? bytes : memory, is_read ? memory : bytes, length);
            delay += is_read ? region.get_read_latency() : region.get_write_latency();
            return true;
        }
        return false;
    }

    void ask_for_region(tlm::tlm_command command, uint64_t address)
    {
        tlm::tlm_generic_payload request;
        tlm::tlm_dmi region;
        request.set_command(command);
        request.set_address(address);
        if (!(*this)->get_direct_mem_ptr(request, region))
            return;
        auto is_same = [&](const tlm::tlm_dmi &known) {
            return known.get_start_address() == region.get_start_address() &&
                   known.get_end_address() == region.get_end_address() &&
                   known.get_granted_access() == region.get_granted_access();
        };
        if (std::none_of(regions.begin(), regions.end(), is_same))
            regions.push_back(region);
    }

    void forget_regions(sc_dt::uint64 start, sc_dt::uint64 end)
    {
        auto overlaps = [&](const tlm::tlm_dmi &region) {
            return region.get_start_address() <= end && region.get_end_address() >= start;
        };
        regions.erase(std::remove_if(regions.begin(), regions.end(), overlaps), regions.end());
    }
};

#endif
